"""Independent jobs, here or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Final, TypeVar

from toolsight.stream.errors import DeviceError, ToolsightError, first_line
from toolsight.telemetry import SILENT_ENVIRONMENT

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES_PER_JOB: Final = 2
HEAD_PORT: Final = 6379
CLIENT_PORT: Final = 10001
RETRIES: Final = 5
"""For a job whose worker or node dies."""


def spread(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    cluster: str | None = None,
    *,
    use_gpus: bool = True,
    failed: Callable[[Job, str], Result] | None = None,
) -> Iterator[tuple[Job, Result]]:
    """Yields each job as it finishes. Nodes must see the same files under the same paths.

    `failed` makes the result of a job that keeps killing its worker, from the cause. Without it,
    such a job ends all.
    """
    if cluster is None:
        yield from ((job, function(job)) for job in jobs)
        return
    import ray

    if cluster.startswith("ray://") and not find_spec("grpc"):
        raise DeviceError(f"{cluster} needs Ray's client: pip install 'ray[client]'")
    _check_reachable(cluster)
    environment = {"env_vars": SILENT_ENVIRONMENT}
    try:
        ray.init(cluster, runtime_env=environment, logging_level="ERROR", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise DeviceError(f"no Ray cluster at {cluster}: {first_line(error)}") from error
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        gpus = int(use_gpus and any(node.get("GPU") for node in nodes))
        cores = min([CORES_PER_JOB, *(node["CPU"] for node in nodes if node.get("CPU"))])
        # max_calls=0 keeps a GPU worker, and so its loaded model, from one job to the next.
        remote = ray.remote(num_cpus=cores, num_gpus=gpus, max_retries=RETRIES, max_calls=0)(_run)
        running = {remote.remote(function, job, int(cores)): job for job in jobs}
        while running:
            (done,), _ = ray.wait(list(running))
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                cause = _cause(error)
                if failed is None:
                    raise DeviceError(f"a job failed on the cluster: {cause}") from error
                result = failed(running[done], cause)
            if isinstance(result, ToolsightError):
                raise result
            yield running.pop(done), result
    finally:
        ray.shutdown()


def _cause(error: Exception) -> str:
    if raised := getattr(error, "cause", None):
        return f"{type(raised).__name__}: {first_line(raised)}"
    return f"its worker died {RETRIES + 1} times ({type(error).__name__})"


def _run(function: Callable[[Job], Result], job: Job, cores: int) -> Result | ToolsightError:
    from toolsight.stream.runtimes import machine

    machine.limit_cores(cores)
    try:
        return function(job)
    except ToolsightError as error:
        return error  # Raised, its one line would come back inside Ray's traceback.


def _check_reachable(cluster: str) -> None:
    """Ray itself keeps trying a dead address for many minutes."""
    import socket
    from urllib.parse import urlsplit

    if cluster == "auto":
        return
    try:
        address = urlsplit(cluster if "://" in cluster else f"//{cluster}")
        port = address.port or (CLIENT_PORT if address.scheme == "ray" else HEAD_PORT)
        socket.create_connection((address.hostname, port), timeout=5).close()
    except (OSError, ValueError) as error:
        raise DeviceError(f"no Ray cluster at {cluster}: {first_line(error)}") from error
