"""Generate libs/public/windfall/api from protos/. Name packages (`credit`) to generate only those."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
OUT = ROOT / "libs/public"


def generate(package: Path) -> None:
    files = sorted(package.rglob("*.proto"))
    with_service = [file for file in files if "\nservice " in file.read_text(encoding="utf-8")]
    protoc(files, f"--python_out={OUT}", f"--mypy_out=quiet:{OUT}")
    if with_service:
        protoc(with_service, f"--grpc_python_out={OUT}")
    generated = OUT / package.relative_to(PROTOS)
    for folder in (generated.parent, generated, generated / "v1"):
        (folder / "__init__.py").touch()
    (generated.parent / "py.typed").touch()


def protoc(files: list[Path], *outputs: str) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # where the plugins are
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", *outputs, *map(str, files)]
    subprocess.run(command, check=True, env=os.environ | {"PATH": path})


if __name__ == "__main__":
    for package in sorted((PROTOS / "windfall/api").iterdir()):
        if package.name in sys.argv[1:] or not sys.argv[1:]:
            generate(package)
