from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]


def test_the_example_notebook_runs_and_shows_what_it_says(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(ROOT / "examples" / "diabetes.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    cells = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    fit, book, evidence, waterfall, contributions, plot, sql = (output for (output,) in cells)
    assert float(fit.text.split()[-1]) > 0.25
    assert "so they give no verdict" in book.data["text/html"]
    assert "Each input's effect" in book.data["text/html"]
    assert "verdict" in evidence.data["text/html"]
    assert "<svg" in waterfall.data["text/html"]
    assert "held_to_range" in contributions.data["text/html"]
    assert "image/png" in plot.data
    assert float(sql.text.split()[-1]) < 1e-9
