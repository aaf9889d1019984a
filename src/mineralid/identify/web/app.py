"""The routes: the page, the JSON API and the health check."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, File, Form, HTTPException, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from mineralid import __version__
from mineralid.data.photos import BadPhoto
from mineralid.errors import UserError
from mineralid.identify import DEFAULT_TOP
from mineralid.identify.explanation import Explanation
from mineralid.identify.hardness import Hardness
from mineralid.identify.identifier import Identifier
from mineralid.identify.scorers import Look
from mineralid.identify.web.limits import Gate, Limits
from mineralid.identify.web.sections import TEMPLATES, answer_section
from mineralid.pages import render
from mineralid.pages.pictures import data_address
from mineralid.parallel import cores

T = TypeVar("T")
Photos = Annotated[list[UploadFile], File(description="One or more photos of one specimen.")]
Mohs = Annotated[str, Form(description="A scratch test, such as 6.5 or 6-7.")]
Explain = Annotated[bool, Form(description="Add each photo's heat map and similar photos.")]


def create_app(identifier: Identifier, limits: Limits) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="mineralid", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Gate, limits=limits)
    app.add_exception_handler(UserError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    workers = ThreadPoolExecutor(cores())

    async def in_turn(work: Callable[..., T], photos: list[UploadFile], hardness: str, *options: Any) -> T:
        if len(photos) > limits.photos:
            raise HTTPException(413, f"a specimen may have up to {limits.photos} photos")
        measured = Hardness.parse(hardness) if hardness else None
        return await asyncio.wrap_future(workers.submit(work, identifier, photos, measured, *options))

    @app.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def page() -> str:
        return render(f"{TEMPLATES}/index.html", species=identifier.species, caveat=identifier.caveat, limits=limits)

    @app.post("/answer", response_class=HTMLResponse, include_in_schema=False)
    async def answer(photos: Photos, hardness: Mohs = "", explain: Explain = False) -> str:
        return await in_turn(_as_html, photos, hardness, explain)

    @app.post("/api/identify")
    async def identify(
        photos: Photos,
        hardness: Mohs = "",
        top: Annotated[int, Form(ge=1, description="How many species to list.")] = DEFAULT_TOP,
        explain: Explain = False,
    ) -> dict[str, Any]:
        """Identify one specimen."""
        return await in_turn(_as_json, photos, hardness, top, explain)

    @app.get("/api/health")
    async def health() -> dict[str, Any]:
        """The model and the limits. It answers even when the queue is full."""
        card = identifier.model.card
        return {
            "status": "ok",
            **card.model_dump(include={"variant", "species", "synthetic"}),
            "limits": asdict(limits),
        }

    return app


def _as_html(identifier: Identifier, photos: list[UploadFile], hardness: Hardness | None, explain: bool) -> str:
    named = list(_look(identifier, photos))
    answer = identifier.judge([look for _, look in named], hardness)
    return answer_section(identifier, named, answer, hardness, DEFAULT_TOP, explain)


def _as_json(
    identifier: Identifier, photos: list[UploadFile], hardness: Hardness | None, top: int, explain: bool
) -> dict[str, Any]:
    looks = [look for _, look in _look(identifier, photos)]
    answer = identifier.judge(looks, hardness)
    if not explain:
        return answer.as_json(top)
    explanations = [_plain(identifier.explain_look(look, answer.species)) for look in looks]
    return answer.as_json(top) | {"explanations": explanations}


def _look(identifier: Identifier, photos: list[UploadFile]) -> Iterator[tuple[str, Look]]:
    looks = identifier.look(photo.file.read() for photo in photos)
    for position, (photo, look) in enumerate(zip(photos, looks, strict=True)):
        name = photo.filename or "the photo"
        if isinstance(look, BadPhoto):
            raise HTTPException(422, f"{name}: {look}", {"Unreadable-Photo": str(position)})
        yield name, look


def _plain(explanation: Explanation) -> dict[str, Any]:
    similar = [vars(each) | {"image": data_address(each.image)} for each in explanation.similar]
    return {"heat_map": data_address(explanation.heat_map), "similar": similar}


def _refuse(request: Request, error: Exception) -> JSONResponse:
    """Every refusal is one line under `detail`."""
    if isinstance(error, RequestValidationError):
        problems = (f"{each['loc'][1] if len(each['loc']) > 1 else 'body'}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": "; ".join(problems)}, 422)
    return JSONResponse({"detail": str(error)}, 422)
