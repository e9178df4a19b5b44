"""What a joint's name suggests. A hint only tips a balance, and most names give none."""

import re
import unicodedata

_WORDS = {
    "head": "head skull kopf tete cabeza cabeca testa atama golova 頭 头 голова",
    "neck": "neck hals cou cuello pescoco collo kubi 首 颈 шея",
    "tail": "tail schwanz schweif queue cola cauda rabo coda shippo 尻尾 尾 хвост",
    "jaw": "jaw chin mandible kiefer machoire mandibula",
    "ear": "ear ears ohr oreille oreja orelha orecchio mimi 耳",
    "eye": "eye eyeball auge oeil ojo olho occhio 目 глаз",
    "fore": "front fore foreleg frontleg arm upperarm forearm hand finger clavicle scapula elbow",
    "hind": "hind rear hindleg backleg",
    "leg": "leg foot paw hoof toe toes thigh shin calf ankle bein pata patte",
    "extra": "wing horn antler tusk rein reins saddle stirrup mane rib ribs belly stomach breast "
    "tongue whisker lid eyelid brow eyebrow fin rider face nose hair lip teeth",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}


def hints_of(name: object) -> frozenset[str]:
    plain = "".join(c for c in unicodedata.normalize("NFD", str(name)) if not "\u0300" <= c < "Ͱ")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain[:200])
    return frozenset(_HINTS[w] for w in re.findall(r"[^\W\d_]+", spaced.lower()) if w in _HINTS)
