"""The example server's answers, held to PyJWT and to Prometheus's parser. BUILD names the build folder."""

import http.client
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jwt
import pytest
from prometheus_client.parser import text_string_to_metric_families

BIN = Path(os.environ.get("BUILD", "build")) / "bin"


@pytest.fixture(scope="module")
def key_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("keys") / "key.pem"
    subprocess.run([BIN / "gpucrypt", "rsa", "keygen", "--bits", "2048", "--out", path], check=True)
    return path


@pytest.fixture(scope="module", params=[[], ["--openssl"]], ids=["queue", "openssl"])
def address(request, key_file):
    command = [BIN / "example_jwt_server", "--key", key_file, "--port", "0", *request.param]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip().removeprefix("http://")
        server.terminate()


def ask(address, path, body=None):
    connection = http.client.HTTPConnection(address, timeout=300)
    connection.request("GET" if body is None else "POST", path, body)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_listens_on_loopback(address):
    assert address.startswith("127.0.0.1:")


def test_each_client_gets_a_valid_token_for_its_own_claims(address, key_file):
    public_key = ask(address, "/key")[1]
    assert public_key == Path(f"{key_file}.pub").read_text()

    def round_trip(client):
        algorithm = ["RS256", "PS256"][client % 2]
        claims = {"sub": f"client {client} ü" + "?>~" * client}
        status, token = ask(address, f"/token/{algorithm}", json.dumps(claims, ensure_ascii=False).encode())
        assert status == 200
        assert jwt.decode(token, public_key, algorithms=[algorithm]) == claims

    with ThreadPoolExecutor(4) as clients:
        list(clients.map(round_trip, range(60)))


def test_a_token_names_its_key_in_the_key_set(address):
    keys = jwt.PyJWKSet.from_json(ask(address, "/.well-known/jwks.json")[1])
    token = ask(address, "/token/RS256", '{"sub": "someone"}')[1]
    key = keys[jwt.get_unverified_header(token)["kid"]].key
    assert not hasattr(key, "sign")
    assert jwt.decode(token, key, algorithms=["RS256"]) == {"sub": "someone"}


@pytest.mark.parametrize("address", [[]], indirect=True, ids=["queue"])
def test_the_histograms_count_every_token(address):
    def scrape():
        families = text_string_to_metric_families(ask(address, "/metrics")[1])
        return {(s.name, s.labels.get("le")): s.value for family in families for s in family.samples}

    before = scrape()
    for _ in range(5):
        ask(address, "/token/RS256", "{}")
    added = {key: value - before[key] for key, value in scrape().items()}
    assert added["gpucrypt_requests_accepted_total", None] == added["gpucrypt_batch_size_sum", None] == 5
    assert added["gpucrypt_batch_size_bucket", "1"] == 5
    for histogram, first_bound in ("gpucrypt_wait_seconds", 1e-6), ("gpucrypt_batch_size", 1):
        buckets = {float(bound): count for (name, bound), count in added.items() if name == f"{histogram}_bucket"}
        assert list(buckets) == [first_bound * 2**i for i in range(25)] + [float("inf")]
        assert list(buckets.values()) == sorted(buckets.values())
        assert buckets[float("inf")] == added[f"{histogram}_count", None] == 5


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/token/none", "{}", 404, "RS256 and PS256"),
        ("/token/RS256", "[1]", 400, "JSON object"),
        ("/token/RS256", '{"sub":', 400, "JSON object"),
        ("/token/RS256", "\ufeff{}".encode(), 400, "JSON object"),
        ("/token/RS256", "{}\0x", 400, "JSON object"),
    ],
)
def test_a_bad_request_is_told_why(address, path, body, status, cause):
    answer = ask(address, path, body)
    assert answer[0] == status
    assert cause in answer[1]


def test_a_port_in_use_is_an_error(address, key_file):
    command = [BIN / "example_jwt_server", "--key", key_file, "--port", address.split(":")[1]]
    second = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert second.returncode == 2
    assert f"cannot listen on {address}" in second.stderr
