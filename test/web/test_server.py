import http.client
import json
from contextlib import closing

import pytest

from boost_tracker.web.server import MAX_REQUEST_BYTES, PageServer, WithPicture


@pytest.fixture(scope="module")
def server():
    def double(number: int):
        if number < 0:
            raise ValueError("too small")
        return WithPicture({"twice": 2 * number}, b"jpeg")

    with PageServer() as server, server.serving("label", [double]):
        yield server


def ask(server, name, body=None, secret=None, **headers):
    with closing(http.client.HTTPConnection(*server.server_address, timeout=30)) as connection:
        path = f"/{secret or server.secret}/{name}"
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_an_answer_is_a_line_of_json_and_a_picture(server):
    assert ask(server, "double", '{"number": 2}') == (200, b'{"twice": 4}\njpeg')
    assert ask(server, "double", '{"number": -2}') == (400, b"too small")


def test_only_its_own_page_on_this_machine_is_answered(server):
    assert server.server_address[0] == "127.0.0.1"
    for name, body in ("", None), ("double", '{"number": 2}'):
        assert ask(server, name, body, secret="guessed")[0] == 403
        assert ask(server, name, body, Host="example.test")[0] == 403
        assert ask(server, name, body, Host="localhost.example.test")[0] == 403
        for origin in "http://example.test", "null", "http://127.0.0.1:1":
            assert ask(server, name, body, Origin=origin)[0] == 403
        # SSH may forward it to another port.
        assert ask(server, name, body, Host="localhost:9", Origin="http://localhost:9")[0] == 200


def test_only_the_pages_own_files_are_served(server):
    assert ask(server, "picture.js")[0] == 200
    for name in "__init__.py", "../server.py", "__pycache__", "nothing.js":
        assert ask(server, name)[0] == 404


@pytest.mark.parametrize(
    "body", ["[1, 2", "7", "{}", '{"number": "2"}', '{"number": 2, "more": 1}', "[" * 4000]
)
def test_a_bad_request_is_refused(server, body):
    assert ask(server, "double", body)[0] == 400


def test_a_long_request_is_refused_by_its_length(server):
    status, reason = ask(server, "double", json.dumps("x" * MAX_REQUEST_BYTES))
    assert status == 400
    assert b"limit" in reason


def test_a_port_that_is_taken_is_named(server):
    with pytest.raises(ValueError, match=f"port {server.server_port}"):
        PageServer(server.server_port)
