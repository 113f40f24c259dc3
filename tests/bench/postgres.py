"""The `postgres` plugin beside psql's `\\copy`, into the same table of a real server."""

import subprocess

from support.postgres import Postgres

from bench.job import Figures, RunFailed
from bench.loops import kcat
from bench.process import Process
from bench.run import Contender, Run
from bench.sinks import until_exit

TABLE = (
    "create table bench (part int, place bigint, id text, label text, primary key (part, place))"
)
# Each key's rows, in offset order, must carry the sequence numbers 1, 2, 3 and so on.
IN_SEQUENCE = """(
    select substr(label, 9, 8)::int = row_number() over (partition by id order by place) as ok
    from bench
) as checked where ok"""


def start_psql(run: Run, member: int) -> Process:
    """Reading the topic and parsing its values are done beforehand, off psql's clock."""
    rows = run.directory / "rows.tsv"
    dump = subprocess.check_output([*kcat(run), "-f", r"%p\t%o\t%k\t%s\n"])
    rows.write_bytes(dump.replace(b'{"n":"', b"").replace(b'"}', b""))
    return run.spawn("psql", ["psql", "-X", run.destination, "-c", rf"\copy bench from '{rows}'"])


def into_table(run: Run) -> Figures:
    server = Postgres(durable=True)
    run.callback(server.close)
    server.execute(TABLE)
    run.destination = server.dsn
    found = until_exit(run)
    if (stored := server.count(IN_SEQUENCE)) != run.job.shape.records:
        raise RunFailed(f"{stored} of {run.job.shape.records} rows were stored in sequence")
    return found


PSQL = Contender(start_psql)
