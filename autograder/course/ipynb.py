"""Write cells as a notebook file. The same cells always give the same bytes."""

from collections.abc import Callable, Iterable

from ..work import Cell


def notebook_bytes(cells: Iterable[Cell]) -> bytes:
    import nbformat
    from nbformat import v4

    make: dict[str, Callable[..., object]] = {
        "code": v4.new_code_cell,
        "markdown": v4.new_markdown_cell,
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(
        cells=[make[c.kind](c.source, id=f"cell-{n}") for n, c in enumerate(cells, 1)],
        metadata={"kernelspec": kernel, "language_info": {"name": "python"}},
    )
    return f"{nbformat.writes(notebook)}\n".encode()
