import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def clean_environment(folder, *packages):
    """A new environment with wheels of these packages, installed by pip. Only other libraries come from this one."""
    wheels, libraries = folder / "wheels", folder / "libraries"
    for package in packages:
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels, cwd=package)
    venv.create(folder / "venv", symlinks=True)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder / "venv/bin/python",
        "install",
        "--no-index",
        "--no-deps",
        "--no-compile",
        *wheels.iterdir(),
    )
    libraries.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "siteops" not in each.name:
            (libraries / each.name).symlink_to(each)
    [installed] = folder.glob("venv/lib/python*/site-packages")
    (installed / "libraries.pth").write_text(f"import site; site.addsitedir({str(libraries)!r})\n")
    return folder / "venv/bin/siteops"
