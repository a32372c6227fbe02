"""The Slurm recipe, on a cluster of one node that lives in a temporary folder and on loopback."""

import contextlib
import getpass
import ipaddress
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Skipped
from shards import script_agrees

sys.path.append(str(ROOT / "tests/support"))
from processes import eventually  # noqa: E402

# With No*InAddrAny the daemons listen on the address of the machine's name, and on no other.
CONFIGURATION = """
ClusterName=soak
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
PlugStackConfig={folder}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr={address} CPUs={cores}
PartitionName=all Nodes=ALL Default=YES
"""


def free_ports(address: str) -> list[int]:
    with socket.create_server((address, 0)) as one, socket.create_server((address, 0)) as other:
        return [one.getsockname()[1], other.getsockname()[1]]


@contextlib.contextmanager
def daemon(folder: Path, name: str, *arguments: str) -> Iterator[None]:
    log = folder / f"{name}.log"
    with log.open("w") as file, subprocess.Popen(
            [f"/usr/sbin/{name}", *arguments], cwd=folder, stdin=subprocess.DEVNULL, stdout=file,
            stderr=file) as process:
        try:
            yield
        except Exception:
            print(f"{name}:", *log.read_text().splitlines()[-10:], sep="\n  ")
            raise
        finally:
            process.terminate()


@contextlib.contextmanager
def cluster(host: str, address: str) -> Iterator[dict[str, str]]:
    """Gives the variables that lead Slurm's commands to it."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o711)  # munged refuses a socket that not everyone can reach
        configuration = folder / "slurm.conf"
        configuration.write_text(CONFIGURATION.format(
            host=host, address=address, ports=free_ports(address), user=getpass.getuser(),
            folder=folder, cores=len(os.sched_getaffinity(0))))
        variables = {"SLURM_CONF": str(configuration)}

        def ask(*command: str) -> str:
            return subprocess.run(command, env={**os.environ, **variables}, text=True,
                                  capture_output=True).stdout.strip()

        def cancel_jobs() -> None:
            ask("scancel", "--partition=all")
            eventually(lambda: not ask("squeue", "--noheader"))

        subprocess.run(["/usr/sbin/mungekey", f"--keyfile={folder}/munge.key"], check=True)
        stack.enter_context(daemon(
            folder, "munged", "--foreground", f"--socket={folder}/munge.socket",
            *(f"--{kind}-file={folder}/munge.{kind}" for kind in ["key", "pid", "seed"])))
        eventually((folder / "munge.socket").exists)
        for name in ["slurmctld", "slurmd"]:
            stack.enter_context(daemon(folder, name, "-D", "-f", str(configuration)))
        eventually(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle")
        stack.callback(cancel_jobs)
        print(f"  {ask('sinfo', '--version')} is up on {address}", flush=True)
        yield variables


def slurm(quick: bool) -> bool:
    """The recipe for a Slurm job array, on a one-node Slurm, against an unsharded hunt."""
    if quick:
        raise Skipped("it installs Slurm")
    host = socket.gethostname()
    address = socket.gethostbyname(host)
    if not ipaddress.ip_address(address).is_loopback:
        raise Skipped(f"Slurm would listen on {address}, as {host} is no name for loopback")
    subprocess.run([ROOT / "tools/install-packages", "slurm"], check=True)
    try:
        with cluster(host.partition(".")[0], address) as variables:
            return script_agrees("slurm.sh", 400, **variables)
    except (AssertionError, ChildProcessError) as problem:
        print(problem)
        return False
