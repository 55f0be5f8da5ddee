import sys

from actiond.service.bundled import bundled_targets


def test_a_worker_whose_extra_is_missing_is_left_out_with_its_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "av", None)
    assert bundled_targets() == ["actiond_workers.image", "actiond_workers.document"]
    [line] = capsys.readouterr().err.splitlines()
    assert "actiond_workers.av" in line and "pip install '.[av]'" in line
