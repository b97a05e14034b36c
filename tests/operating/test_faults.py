"""The short form of benchmarks/faults.py."""

import pytest

from tests.installation import wait_for
from tests.operating import servers
from tests.operating.team import PROJECT
from tests.operating.trial import trial

pytestmark = pytest.mark.skipif(not servers.AT_HAND, reason="needs Debian's PostgreSQL and Redis")


@pytest.mark.parametrize("on_postgres", [False, True])
def test_no_acknowledged_save_is_lost_or_doubled_by_a_kill(tmp_path, on_postgres):
    brief = {"pause": 0.6, "workers": 1, "GOLDSPAN_LOST_SECONDS": "3"}
    with trial(tmp_path, on_postgres=on_postgres, **brief) as run:
        run.team.begin(annotators=16, adjudicators=4, admin=True)
        wait_for(lambda: run.team.decisions and run.team.exports, 120)
        for victim in ["a web process", "a worker", *(run.others or ["serve's parent"])]:
            run.carry_on(10)
            run.strike(victim)
        run.carry_on(10)
        if on_postgres:
            assert run.finish(run.team.send(run.call, "last", 1), 60)["state"] == "done"
        else:
            with run.full_disk():
                wait_for(lambda: 507 in run.team.setbacks)
                upload = run.call("POST", f"{PROJECT}/imports", [400, 507], json={"text": "Oslo"})
                assert upload.status_code == 507
            run.carry_on(10)
        run.verify()
        assert (503 if on_postgres else 507) in run.team.setbacks
