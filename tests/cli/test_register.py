"""`farfifo register`."""

from pathlib import Path

from fusesoc.config import Config
from typer.testing import CliRunner

from farfifo.cli.main import app


def test_it_replaces_its_own_entry_and_keeps_the_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fusesoc.conf").write_text("[library.mine]\nlocation = /mine\n[library.farfifo]\nlocation = /old\n")
    assert CliRunner().invoke(app, ["register"]).exit_code == 0
    locations = {library.name: Path(library.location) for library in Config("fusesoc.conf").libraries}
    assert locations["mine"] == Path("/mine")
    assert (locations["farfifo"] / "cores/generator/generator.core").exists()


def test_a_broken_file_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fusesoc.conf").write_text("location = nowhere\n")
    assert "fusesoc.conf cannot be read" in CliRunner().invoke(app, ["register"]).stderr
    assert Path("fusesoc.conf").read_text() == "location = nowhere\n"
