"""No file of the data, numerics, methods or lessons imports another in a circle, even inside a function."""

from graphlib import TopologicalSorter

import grimp

PACKAGES = tuple(f"eigenlens.{name}" for name in ("data", "numerics", "methods", "lessons"))


def test_the_files_can_be_put_in_an_order_in_which_each_imports_only_earlier_ones():
    graph = grimp.build_graph("eigenlens", cache_dir=None)
    imports = {
        module: graph.find_modules_directly_imported_by(module)
        for module in graph.modules
        if module.startswith(PACKAGES)
    }
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, which names the circle
    assert order.index("eigenlens.methods.method") < order.index("eigenlens.methods.result")
