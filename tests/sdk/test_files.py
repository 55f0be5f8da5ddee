import dataclasses
import json
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from actiond import AsyncContext, Context, File, MediaObject, action
from actiond.sdk.loading.handlers import function_handler
from actiond.testing import run


@action()
def read(object: File, ctx: Context):
    assert object.path.is_relative_to(ctx.scratch)
    return [object.path.read_text(), object.name, object.path.name, object.encoding_format]


def test_a_file_is_a_private_copy(tmp_path):
    @action()
    def spoil(objects: list[File]) -> File:
        objects[0].path.write_text("spoiled")
        return objects[0]

    (source := tmp_path / "a.txt").write_text("hello")
    done = run(spoil, {"objects": [source]})
    assert done.path_of(done.action["result"]).read_text() == source.read_text() == "hello"


@pytest.mark.parametrize("url", ["data:text/csv;base64,aGkgeW91", "data:text/csv,hi%20you"])
def test_a_data_url_is_decoded(url):
    assert run(read, {"object": {"contentUrl": url}}).action["result"] == [
        "hi you",
        "file",
        "file",
        "text/csv",
    ]


@pytest.mark.parametrize(
    ("name", "kept", "safe"),
    [
        ("../../up.txt", "up.txt", "up.txt"),
        ("/srv/shop/a b.txt", "a b.txt", "a_b.txt"),
        ("C:\\photos\\été.txt", "été.txt", "été.txt"),
        ("-o $(x)\x00.txt", "-o $(x)\x00.txt", "o___x__.txt"),
        ("..", "file", "file"),
        ("語" * 500 + ".txt", "語" * 500 + ".txt", "語" * 56 + ".txt"),
    ],
    ids=range(6),
)
def test_a_clients_name_is_kept_without_its_folders(name, kept, safe):
    result = run(read, {"object": {"contentUrl": "data:,x", "name": name}}).action["result"]
    assert result[1:3] == [kept, safe]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (__file__, "cannot fetch"),
        (Path(__file__).as_uri(), "cannot fetch"),
        ("/blobs/../scratch", "no stored file"),
        ("/blobs/" + "0" * 32, "no stored file"),
        ("data:;base64,a", "malformed"),
        (None, "contentUrl"),
    ],
    ids=range(6),
)
def test_nothing_else_is_fetched(url, cause):
    @action()
    def grab(ctx: Context):
        ctx.fetch({"contentUrl": url})

    error = run(grab).action["error"]
    assert error["name"] == "InvalidInput" and cause in error["description"]


class Page(BaseModel):
    picture: Path = Field(serialization_alias="image")


@dataclasses.dataclass
class Book:
    cover: Path
    pages: list[Page]
    index: MediaObject


def test_a_path_anywhere_in_a_result_is_stored_and_the_schema_says_so():
    @action()
    async def bind(ctx: AsyncContext) -> Book:
        (path := ctx.scratch / "a.png").write_bytes(b"picture")
        return Book(path, [Page(picture=path)], await ctx.save(path, name="index", width=3))

    done = run(bind)
    book = done.action["result"]
    assert book["cover"] == book["pages"][0]["image"]
    assert (book["cover"]["encodingFormat"], book["cover"]["contentSize"]) == ("image/png", 7)
    assert (book["index"]["name"], book["index"]["width"]) == ("index", 3)
    assert done.path_of(book["cover"]).read_bytes() == b"picture"
    schema = json.loads(function_handler(bind).definition.result_schema)
    assert "contentUrl" in schema["properties"]["cover"]["required"]


def test_scratch_is_removed_after_a_failure():
    @action()
    def litter(ctx: Context):
        (ctx.scratch / "locked").mkdir()
        (ctx.scratch / "locked" / "file").touch()
        (ctx.scratch / "locked").chmod(0o500)
        raise RuntimeError(ctx.scratch)

    folder = Path(run(litter).action["error"]["description"])
    assert folder.parent.exists() and not folder.exists()
