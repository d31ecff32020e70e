from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from wavegate.certs.identity import LIFETIME, Identity
from wavegate.certs.keyring import PROMOTE_AFTER, RENEW_BEFORE, RETIRE_AFTER, Keyring

HOSTS = ["wavegate.wavegate.svc"]
ISSUED = datetime(2030, 1, 1, tzinfo=UTC)
DUE = ISSUED + LIFETIME - RENEW_BEFORE
SECOND = timedelta(seconds=1)


@pytest.fixture
def steady():
    return Keyring(Identity.issue(HOSTS, ISSUED))


def test_nothing_changes_until_a_third_of_the_lifetime_is_left(steady):
    assert steady.advance(HOSTS, DUE - SECOND, RETIRE_AFTER) == steady
    assert steady.advance(HOSTS, DUE, timedelta()).staged


def test_neighbouring_steps_of_a_renewal_trust_each_others_certificate(steady):
    steps = [steady]
    for _ in range(3):
        steps.append(steps[-1].advance(HOSTS, DUE, RETIRE_AFTER))

    for before, after in pairwise(steps):
        assert before.serving.ca in after.bundle
        assert after.serving.ca in before.bundle
    assert steps[-1].bundle == steps[-1].serving.ca != steady.bundle
    assert steps[-1].advance(HOSTS, DUE, RETIRE_AFTER) == steps[-1]


def test_each_step_waits_until_the_bundle_has_been_trusted_long_enough(steady):
    staged = steady.stage(HOSTS, DUE)
    assert staged.advance(HOSTS, DUE, PROMOTE_AFTER - SECOND) == staged
    promoted = staged.advance(HOSTS, DUE, PROMOTE_AFTER)
    assert promoted.serving == staged.staged
    assert promoted.advance(HOSTS, DUE, RETIRE_AFTER - SECOND) == promoted


def test_a_keyring_survives_its_secret(steady):
    busy = Keyring(steady.serving, Identity.issue(HOSTS, DUE), Identity.issue(HOSTS, ISSUED).ca)
    assert Keyring.from_data(busy.to_data(), HOSTS, DUE) == busy


@pytest.mark.parametrize("name", ["ca.crt", "tls.crt", "tls.key"])
def test_a_secret_with_a_missing_damaged_or_foreign_part_holds_no_keyring(steady, name):
    foreign = Keyring(Identity.issue(HOSTS, ISSUED)).to_data()[name]
    for part in (b"", b"junk", foreign):
        assert Keyring.from_data(steady.to_data() | {name: part}, HOSTS, ISSUED) is None


def test_a_secret_that_expired_or_names_another_service_holds_no_keyring(steady):
    assert Keyring.from_data(steady.to_data(), HOSTS, ISSUED + LIFETIME) is None
    assert Keyring.from_data(steady.to_data(), ["renamed.wavegate.svc"], ISSUED) is None
