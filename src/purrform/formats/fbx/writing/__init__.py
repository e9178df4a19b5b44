"""Write a glTF document as a binary FBX. `writer` has the entry point."""
