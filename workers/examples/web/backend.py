"""An application's back end. It keeps the key, and gives the browser a token for one action."""

import os
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI
from fastapi.responses import FileResponse

from actiond import Client

from .tasks import build_report

ACTIOND_URL = os.environ.get("ACTIOND_URL", "http://127.0.0.1:8000")

actiond = Client(ACTIOND_URL, api_key=os.environ["ACTIOND_CLIENT_KEY"])
app = FastAPI()


@app.get("/")
def page() -> FileResponse:
    return FileResponse(Path(__file__).with_name("index.html"))


@app.post("/reports")
def start_report(months: Annotated[int, Body(embed=True, ge=1, le=120)]) -> dict[str, str]:
    # A real application checks here who is signed in.
    execution = actiond.submit(build_report, months=months).action["execution"]
    return {
        "service": ACTIOND_URL,
        "url": execution["url"],
        "eventsUrl": execution["eventsUrl"],
        "token": execution["token"],
    }
