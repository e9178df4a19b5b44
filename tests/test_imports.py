"""No module imports itself by way of others. pyproject.toml holds the order of the packages."""

from graphlib import TopologicalSorter

import grimp


def test_there_are_no_import_circles():
    graph = grimp.build_graph("purrform", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
