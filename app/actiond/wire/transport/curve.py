"""The CURVE key files, which encrypt connections and authenticate both ends."""

import os
import struct
import tomllib
from pathlib import Path

import msgspec
import zmq
from zmq.utils import z85

from actiond.model.errors import SetupError

_MAX_FILE_SIZE = 1 << 20
_HEADING = "# An actiond CURVE key, for {}. Keep this file secret.\n"


class CurveKeys(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A key file, which is TOML. A broker's has `peers`, and a peer's has `broker`."""

    public: str
    secret: str
    peers: list[str] | None = None
    broker: str | None = None

    def __post_init__(self) -> None:
        if (self.peers is None) == (self.broker is None):
            raise ValueError("it needs either `peers` or `broker`")
        named = [("public", self.public), ("secret", self.secret), ("broker", self.broker)]
        for name, key in [*named, *(("peers", key) for key in self.peers or ())]:
            if key is not None and not _is_key(key):
                raise ValueError(f"a key in `{name}` is not 40 characters of Z85")
        if zmq.curve_public(self.secret.encode()).decode() != self.public:
            raise ValueError("`public` and `secret` are not a pair")

    def __repr__(self) -> str:
        return f"CurveKeys(public={self.public!r})"

    def secure_client(self, socket: "zmq.Socket[bytes]") -> None:
        """Set up a client socket. With a broker's file, it uses that broker's key at both ends."""
        socket.curve_publickey = self.public.encode()
        socket.curve_secretkey = self.secret.encode()
        socket.curve_serverkey = (self.broker or self.public).encode()


def _is_key(text: str) -> bool:
    try:
        return len(text) == 40 and len(z85.decode(text)) == 32
    except (KeyError, ValueError, struct.error):
        return False


def read_keys(file: str) -> CurveKeys:
    try:
        with Path(file).open(encoding="utf-8-sig") as text:
            return msgspec.convert(tomllib.loads(text.read(_MAX_FILE_SIZE)), CurveKeys)
    except OSError as error:
        raise SetupError(f"cannot read the key file {file}: {error.strerror}") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise SetupError(f"{file} is not a key file from `actiond curve`: {error}") from None


def key_path(file: str | Path | None) -> str | None:
    """Validate a key file, and return its absolute path, which survives a change of folder."""
    if not file:
        return None
    read_keys(str(file))
    return str(Path(file).absolute())


def write_keys(folder: Path) -> tuple[Path, Path]:
    """Make a broker's file and a peer's, which trust each other."""
    broker, peer = folder / "broker.key", folder / "peer.key"
    for file in (broker, peer):
        if os.path.lexists(file):
            raise SetupError(f"{file} exists, and keys are never overwritten: name another folder")
    broker_public, broker_secret = (key.decode() for key in zmq.curve_keypair())
    peer_public, peer_secret = (key.decode() for key in zmq.curve_keypair())
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write(broker, "brokers", broker_public, broker_secret, f'peers = ["{peer_public}"]')
        _write(peer, "a broker's peers", peer_public, peer_secret, f'broker = "{broker_public}"')
    except OSError as error:
        raise SetupError(f"cannot write keys in {folder}: {error.strerror}") from None
    return broker, peer


def _write(file: Path, holder: str, public: str, secret: str, trust: str) -> None:
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as text:
        text.write(f'{_HEADING.format(holder)}public = "{public}"\nsecret = "{secret}"\n{trust}\n')
