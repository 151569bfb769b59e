"""Requests to one host, through the proxy that the environment names for it."""

import contextlib
import os
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
import socksio

from judge.errors import Fault, HostError, InputError
from judge.files.printable import printable

_PORTS = range(1, 1 << 16)
_TLS_VARIABLES = ("SSL_CERT_FILE", "SSLKEYLOGFILE")
# httpx passes the last two on as they are. A name that IDNA forbids gives a UnicodeError.
_UNCONNECTED = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.ProxyError,
    socksio.SOCKSError,
    UnicodeError,
)


class NoReplyError(HostError):
    def __init__(self, problem: str, remedy: str, *, may_have_arrived: bool) -> None:
        super().__init__(problem, remedy)
        self.may_have_arrived = may_have_arrived


class Http:
    """For any thread. It follows no redirect."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        try:
            self.url = _address(url)
        except (httpx.InvalidURL, ValueError) as error:
            problem = printable(f"is no address ({error})")
            raise InputError(Fault(printable(url), None, problem, "check it")) from None
        self._variable, self._proxy = _proxy_for(self.url)
        self._client = httpx.Client(
            headers={"User-Agent": "catdog-judge"} | headers,
            proxy=self._proxy,
            verify=_tls_for(self.url),
            trust_env=False,  # or httpx refuses even settings that are not for this host
        )

    def close(self) -> None:
        self._client.close()

    @contextlib.contextmanager
    def request(
        self, method: str, url: httpx.URL, seconds: float, **options: Any
    ) -> Iterator[httpx.Response]:
        """The reply, with its body unread. Raises NoReplyError, also while that is read."""
        try:
            with self._client.stream(method, url, timeout=seconds, **options) as reply:
                yield reply
        except (httpx.HTTPError, httpx.InvalidURL, *_UNCONNECTED) as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> NoReplyError:
        problem, remedy = "does not answer", "check the address"
        if self._proxy:
            problem += f" through the proxy {self._proxy.url}"
            remedy += f" and {self._variable}, or add {self.url.host} to NO_PROXY"
        problem += f" ({str(error)[:200] or type(error).__name__})"
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            problem = f"has a certificate that is not trusted ({cause.verify_message})"
            remedy = "check the address, or set SSL_CERT_FILE to the certificate of its issuer"
        is_unsent = isinstance(error, _UNCONNECTED)
        return NoReplyError(printable(problem), remedy, may_have_arrived=not is_unsent)


def _address(text: str) -> httpx.URL:
    url = httpx.URL(text)
    if not url.host or not (url.port is None or url.port in _PORTS):
        raise ValueError("its host or port is wrong")
    return url


def _proxy_for(url: httpx.URL) -> tuple[str, httpx.Proxy | None]:
    """With the variable that names it."""
    named = getproxies()
    kind = url.scheme if url.scheme in named else "all"
    if kind not in named or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return "", None
    variable = f"{kind}_proxy" if f"{kind}_proxy" in os.environ else f"{kind.upper()}_PROXY"
    scheme, _, rest = named[kind].strip().rpartition("://")
    # GNOME writes socks://, and not every httpcore knows socks5h://, though it acts the same.
    scheme = {"": "http", "socks": "socks5", "socks5h": "socks5"}.get(scheme, scheme)
    try:
        return variable, httpx.Proxy(_address(f"{scheme}://{rest}"))
    except (httpx.InvalidURL, ValueError):  # whose words may quote a password
        remedy = (
            "write it as http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT, or unset it"
        )
        problem = "names no proxy that the judge can use"
        raise InputError(Fault(variable, None, problem, remedy)) from None


def _tls_for(url: httpx.URL) -> ssl.SSLContext:
    if url.scheme != "https":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # which trusts nobody
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()  # a campus's own issuer is among the system's alone
    except OSError as error:
        variables = " or ".join(each for each in _TLS_VARIABLES if os.environ.get(each))
        problem = f"names a file that cannot be used ({error.strerror})"
        raise InputError(Fault(variables or "TLS", None, problem, "mend it, or unset it")) from None
    return context
