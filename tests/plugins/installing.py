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
    """A new environment in which pip has installed these folders, as wheels, or URLs. Libraries come from this one."""
    wheels, libraries = folder / "wheels", folder / "libraries"
    wheels.mkdir()
    for package in (each for each in packages if isinstance(each, Path)):
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels, cwd=package)
    venv.create(folder / "venv", symlinks=True)
    libraries.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "siteops" not in each.name:
            (libraries / each.name).symlink_to(each)
    [installed] = folder.glob("venv/lib/python*/site-packages")
    (installed / "libraries.pth").write_text(f"import site; site.addsitedir({str(libraries)!r})\n")
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install")
    urls = (each for each in packages if isinstance(each, str))
    run(*pip, "--no-index", "--no-deps", "--no-compile", "--no-build-isolation", *wheels.iterdir(), *urls)
    return folder / "venv/bin/siteops"
