"""Only the person who started the server gets anything from it."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LARGEST_JSON = 5 * 10**6


class Guard:
    """The token travels in each address. A cookie would also go to other programs' ports.

    `ticket` opens the page once, since the command that starts a browser is seen by all accounts.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self.token, self.ticket = app, secrets.token_urlsafe(), secrets.token_urlsafe()
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._answer(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, with_headers)

    def _answer(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host"), request.scope["path"]
        if host not in self._hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The workbench answers only its own pages.", 403)
        if path.startswith("/static/"):
            return None
        token = request.query_params.get("token", "").encode()
        if secrets.compare_digest(token, self.ticket.encode()):
            self.ticket = secrets.token_urlsafe()
            return RedirectResponse(f"/?token={self.token}")
        if not secrets.compare_digest(token, self.token.encode()):
            return PlainTextResponse("Open the address that `orature serve` printed last.", 403)
        if (
            request.scope["method"] == "POST"
            and int(request.headers.get("content-length", 0)) > _LARGEST_JSON
        ):
            return PlainTextResponse("That is over the limit of 5 MB for one change.", 413)
        return None
