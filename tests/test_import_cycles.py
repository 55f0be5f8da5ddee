from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_one_another_in_a_cycle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("actiond", "actiond_workers", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # This raises a CycleError that lists the modules.
