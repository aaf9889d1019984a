"""`mineralid serve`: listen on this machine only, unless told otherwise."""

import ipaddress
import socket

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware

from mineralid.errors import UserError
from mineralid.identify.identifier import Identifier
from mineralid.identify.web.app import create_app
from mineralid.identify.web.limits import Limits
from mineralid.progress import notice

HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


def serve(identifier: Identifier, host: str, port: int) -> None:
    app, listener = create_app(identifier, Limits()), _listen(host, port)
    address, port = listener.getsockname()
    if ipaddress.ip_address(address).is_loopback:
        # Otherwise a web site could point its own name at this machine, and read the training photos.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", host, address])
    else:
        notice("There is no password: anyone who can reach this port can use the model and see its training photos.")
    notice(f"Serving on http://{address}:{port} until Ctrl-C.")
    if identifier.caveat:
        notice(identifier.caveat)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", headers=HEADERS)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise UserError(f"cannot listen: {error.strerror}. Choose another --host or --port") from None
