import pickle
import sys

import pytest

from actiond.model.errors import SetupError
from actiond.sdk.loading.discovery import handlers_of

CODE = 'from actiond import action\n@action\ndef greet():\n    "Voilà"\n'
RELATIVE = "from .words import hello\n" + CODE


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))

    def load(target, files):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return handlers_of(target)

    before = set(sys.modules)
    yield load
    added = {name: repr(sys.modules[name]) for name in set(sys.modules) - before}
    for name, shown in added.items():
        if str(tmp_path) in shown or "namespace" in shown.lower():
            del sys.modules[name]


@pytest.mark.parametrize(
    "files",
    [
        {"saved.py": CODE.replace("\n", "\r\n").encode("utf-8-sig")},
        {"mes tâches 1.2/my-tasks.v2.py": CODE},
        {"saved.py.txt": CODE},
        {"email.py": "from email.utils import formatdate\n" + CODE},
        {"shop/jobs.py": "import words\n" + CODE, "shop/words.py": "", "shop/__init__.py": ""},
        {"shop/jobs.py": "import shop.words\n" + CODE, "shop/words.py": "", "shop/__init__.py": ""},
        {"my-shop/jobs.py": RELATIVE, "my-shop/words.py": "hello = 1"},
        {"shop/__init__.py": RELATIVE, "shop/words.py": "hello = 1"},
        {
            "shop/back/jobs.py": "from .. import name\n" + CODE,
            "shop/back/__init__.py": "",
            "shop/__init__.py": "name = 1",
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_file_is_served_however_it_is_saved_named_or_packaged(load, files):
    [handler] = load(next(iter(files)), files)
    assert handler.function.__doc__ == "Voilà"
    assert pickle.loads(pickle.dumps(handler.function)) is handler.function  # as process pools do


@pytest.mark.parametrize(
    ("target", "files", "cause"),
    [
        ("saved.py", {"saved.py": CODE.encode("utf-16")}, "UTF-16: save it as UTF-8"),
        ("saved.py", {"saved.py": CODE.encode("cp1252")}, r"line 4\). Save it as UTF-8"),
        ("saved:greet", {"saved.py": CODE}, "leave out the colon"),
        ("email", {"email.py": CODE}, r"no handlers in .*email/__init__\.py"),
        ("saved.py", {"saved.py": "from email import send", "email.py": ""}, "'email' is taken"),
        ("v1.2/jobs.py", {"v1.2/jobs.py": RELATIVE}, r"rename 'v1\.2'"),
    ],
)
def test_a_file_that_cannot_be_imported_is_told_the_cause(load, target, files, cause):
    with pytest.raises(SetupError, match=cause):
        load(target, files)


@pytest.mark.parametrize("package", [{}, {"store/__init__.py": ""}], ids=["folder", "package"])
def test_a_file_imports_from_its_own_folder_by_that_folders_name(load, package):
    files = {"store/jobs.py": "import store.settings\n" + CODE, "store/settings.py": ""}
    assert len(load("store/jobs.py", files | package)) == 1


def test_a_file_in_a_package_imports_from_the_working_folder(load):
    files = {"src/shop/jobs.py": "import prices\n" + CODE, "src/shop/__init__.py": ""}
    assert len(load("src/shop/jobs.py", files | {"prices.py": ""})) == 1


@pytest.mark.parametrize("package", [{}, {"shop/__init__.py": ""}], ids=["folder", "package"])
def test_a_file_runs_once_under_whichever_name_it_is_imported(load, package, capsys):
    files = {
        "shop/jobs.py": "print('loaded')\n" + CODE + "import shop.views\n",
        "shop/views.py": "import jobs\nfrom shop.jobs import greet\nassert jobs.greet is greet",
    }
    load("shop/jobs.py", files | package)
    assert capsys.readouterr().out == "loaded\n"


@pytest.mark.parametrize("own", ["orders/colorsys.py", "colorsys.py"])
def test_a_package_does_not_shadow_the_standard_library(load, monkeypatch, own):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    files = {"orders/jobs.py": "from colorsys import rgb_to_hsv\n" + CODE, "orders/__init__.py": ""}
    assert len(load("orders/jobs.py", files | {own: ""})) == 1


def test_a_package_with_a_standard_modules_name_is_served(load):
    assert len(load("email/jobs.py", {"email/jobs.py": CODE, "email/__init__.py": ""})) == 1
