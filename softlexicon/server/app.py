"""The routes, put together behind the guard."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from softlexicon.server import api, label_studio, page
from softlexicon.server.guard import Guard, refusal
from softlexicon.server.routing import JobRoute
from softlexicon.server.service import Service
from softlexicon.server.shapes import Error, Info

DESCRIPTION = "Entities in Chinese medical text. Offsets count code points, and exclude the end."
REFUSALS = {
    400: "The body is not a JSON object.",
    413: "The body is too large.",
    422: "A field is wrong.",
    503: "The queue is full.",
}


def create_app(service: Service, token: str | None, max_body: int) -> FastAPI:
    app = FastAPIOffline(
        title="softlexicon",
        version=service.version,
        description=DESCRIPTION,
        redoc_url=None,
        # The guard checks the token. This only puts it into the description.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
        # A tracer that happens to be installed would be handed errors, which may quote text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refuse},
    )
    app.state.lanes, app.state.max_body = service.lanes, max_body
    app.add_middleware(Guard, token=token)

    jobs = APIRouter(
        route_class=JobRoute,
        responses={status: {"model": Error, "description": why} for status, why in REFUSALS.items()},
    )
    api.add_routes(jobs, service)
    label_studio.add_routes(app.router, jobs, service)
    page.add_routes(app.router, jobs, service)
    app.include_router(jobs)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is ready, and needs no token."""
        return {"status": "UP"}

    @app.get("/info")
    async def info() -> Info:
        """The model, and what a request may ask for."""
        return {
            "model_version": service.version,
            "labels": service.labels,
            "stages": [stage for stage, is_offered in service.offered._asdict().items() if is_offered],
            "coded_labels": list(service.annotator.suggesters) if service.offered.codes else [],
            "max_body_bytes": max_body,
        }

    return app


async def _refuse(request: Request, error: HTTPException) -> Response:
    return refusal(error.status_code, error.detail, error.headers)
