"""Hands a NetworkX graph to the program, as a GraphML file that lasts as long as this process."""
import functools
import hashlib
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError

PREFIX = "fabricheck-networkx-"


def is_graph(value: object) -> bool:
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


@functools.cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix=PREFIX)


def _as_text(attributes: Mapping[Any, Any]) -> dict[str, str]:
    """GraphML has no type for most of Python's, and the program reads numbers from text anyway."""
    return {str(name): str(value) for name, value in attributes.items() if value is not None}


def file_of(graph: Any) -> str:
    networkx = sys.modules["networkx"]
    if graph.is_directed():
        raise InputError("the graph is directed, but a cable runs both ways; give graph.to_undirected()")
    plain = networkx.MultiGraph()
    plain.add_nodes_from((str(node), _as_text(attributes)) for node, attributes in graph.nodes(data=True))
    if len(plain) < len(graph):
        raise InputError("two nodes of the graph have the same name as text; rename one")
    plain.add_edges_from((str(a), str(b), _as_text(attributes)) for a, b, attributes in graph.edges(data=True))
    text = "\n".join(networkx.generate_graphml(plain)).encode()
    path = Path(_folder().name, hashlib.sha256(text).hexdigest()[:12] + ".graphml")
    if not path.exists():
        path.write_bytes(text)
    return str(path)


def require_no_graph(texts: Iterable[str]) -> None:
    """For the input of a sweep that is kept, and so may be resumed by another process."""
    if any(PREFIX in text for text in texts):
        raise InputError("a sweep with `out` needs its graph in a file that lasts; save it with "
                         "networkx.write_graphml, "
                         "and give that path")
