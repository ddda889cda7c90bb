"""Sets Shimai up in .venv with nothing but Python and pip, then runs it.

python3 start.py demo          any `shimai` command
python3 start.py test [ARGS]   the tests; ARGS go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PACKAGES = ("agents", "indexer", "shimai", "shimai_app", "streams")


def install(extras: str) -> None:
    """Does nothing when the same requirements have been installed before."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(requirements).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing Shimai in {ENVIRONMENT}; this happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("start.py: pip could not install Shimai; its message is above")
    # pip compiles what it copies, but not a checkout, and Python may be set to keep no bytecode by itself.
    subprocess.call([str(PROGRAMS / "python"), "-m", "compileall", "-q", *PACKAGES], cwd=ROOT)
    stamp.touch()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([str(PROGRAMS / "pytest"), *arguments[1:]], cwd=ROOT)
    install("")
    with subprocess.Popen([str(PROGRAMS / "shimai"), *arguments]) as command:
        try:
            return command.wait()
        except KeyboardInterrupt:  # the command has it too, and is stopping cleanly
            return command.wait()


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"start.py: Shimai needs Python 3.11 or newer; this is {sys.version.split()[0]}")
    sys.exit(main(sys.argv[1:]))
