import os
import shutil
import socket
import subprocess
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

import er_core
import er_flows
from er_core.cli import main
from er_core.runtime.extras import EXTRAS
from er_core.runtime.privacy import TELEMETRY_OFF, switch_telemetry_off

switch_telemetry_off()
# No test may reach a server of the person who runs it.
for name in [name for name in os.environ if name.startswith(("MLFLOW_", "PREFECT_")) and name not in TELEMETRY_OFF]:
    del os.environ[name]

PASSWORD = "s3cret-of-the-night"

# Every Python that the `shell` fixture starts imports this, which notes and stops any attempt to leave the machine.
WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", b"127.0.0.1", "localhost", "::1", None):
            with open(os.path.join(os.path.dirname(__file__), "attempts"), "a") as file:
                print(address, sys.argv, file=file)
            raise OSError("tests stay on loopback")

def stop(event, arguments):
    # A process that is writing to the folder that `stop-in` names renames that file, and waits to be killed.
    if event == "open" and str(arguments[0]).endswith("index.json") and "w" in str(arguments[1]):
        order = os.path.join(os.path.dirname(__file__), "stop-in")
        if os.path.exists(order) and open(order).read() in str(arguments[0]):
            os.replace(order, os.path.join(os.path.dirname(__file__), "stopped"))
            __import__("time").sleep(900)

sys.addaudithook(watch)
sys.addaudithook(stop)
"""

HIDE = """
from importlib.machinery import PathFinder

class Hiding(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {modules} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Hiding
"""

LONGEST_FIRST = [
    "flows/test_serve.py",
    "flows/test_run.py",
    "project/test_dvc.py",
    "project/test_crashes.py",
    "project/tracking/test_runs.py",
    "project/tracking/test_shared_server.py",
    "research/bench/test_accuracy.py",
    "test_docs.py",
    "pipeline/test_matchers.py",
    "test_matching.py",
    "cli/test_link.py",
]


def pytest_collection_modifyitems(items):
    """A worker takes a whole file, so the workers finish together only if the short files come last."""
    places = {Path(__file__).parent / name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(scope="session")
def shops(tmp_path_factory):
    """A small linking task: the paths `left`, `right` and `truth`."""
    from er_core.read.tasks import save_task
    from er_core.synthetic import generate

    folder = tmp_path_factory.mktemp("shops") / "task"
    save_task(generate("people", 300, damage=0.4, shape="short"), folder)
    return SimpleNamespace(left=folder / "tableA.csv", right=folder / "tableB.csv", truth=folder / "matches.csv")


@pytest.fixture(scope="session")
def register(tmp_path_factory):
    """A small deduplication task: the paths `table` and `truth`."""
    from er_core.read.tasks import save_task
    from er_core.synthetic import Dedupe, generate

    folder = tmp_path_factory.mktemp("register") / "task"
    save_task(generate("people", 300, regime=Dedupe(0.3)), folder)
    return SimpleNamespace(table=folder / "table.csv", truth=folder / "entities.csv")


@pytest.fixture(scope="session")
def postgres():
    """The URL of a server of the tests' own."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL's server is not installed")
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        free.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, **user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        run("initdb", "-U", "keeper", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-t", "300", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        try:
            yield f"postgresql://keeper:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def warehouse(postgres, monkeypatch):
    """A URL whose tables go in a new schema. It is in the variable WAREHOUSE too."""
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"create schema {(name := f'w{time.time_ns()}')}")
    monkeypatch.setenv("WAREHOUSE", url := f"{postgres}?options=-csearch_path%3D{name}")
    return url


@pytest.fixture
def er(capsys):
    """Run the command in this process, check its exit status, and return what it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        returned = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def compiled(shops, register):
    """Fill numba's cache, so that the processes that tests start do not all compile the kernels at once."""
    er_core.link(shops.left, shops.right, truth=shops.truth, budget=10)
    er_core.dedupe(register.table)


@pytest.fixture(scope="module")
def shell(tmp_path_factory, compiled):
    """Run a program as a user would, on a copy of the package in `shell.site` that a test may change."""
    site = tmp_path_factory.mktemp("site")
    for package in (er_core, er_flows):
        shutil.copytree(Path(package.__file__).parent, site / package.__name__)
    (site / "sitecustomize.py").write_text(WATCH)
    # Some libraries keep quiet when they see that they are under test.
    hidden = ("CI", "PYTEST_", "GIT_", "PREFECT_", "MLFLOW_", "PYTHONDONTWRITEBYTECODE", *TELEMETRY_OFF)
    variables = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    variables |= {"PYTHONPATH": str(site), "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    variables |= {"DVC_SITE_CACHE_DIR": str(site / "dvc")}
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}

    def run(*command, cwd=None, status=0, **more):
        done = subprocess.run(
            list(map(str, command)), cwd=cwd or site, env=variables | more, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert not (site / "attempts").exists(), (site / "attempts").read_text()
        return done

    run.site, run.variables = site, variables
    return run


@pytest.fixture(scope="module")
def bare_shell(shell):
    """`shell`, in which no Python process can import what only the extras install."""
    with (shell.site / "sitecustomize.py").open("a") as file:
        file.write(HIDE.format(modules=[*EXTRAS["deep"], "distributed"]))
    return shell


@pytest.fixture(scope="session")
def until():
    """Wait for a function to return something true, and return that."""

    def wait(condition, seconds=600):
        deadline, pause = time.monotonic() + seconds, 0.05
        while not (result := condition()):
            assert time.monotonic() < deadline, "it did not happen"
            time.sleep(pause := min(1.2 * pause, 1))
        return result

    return wait


@pytest.fixture(scope="session")
def contents():
    """The bytes of every file under a folder, by name."""
    return lambda folder: {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
