import json
from pathlib import Path

import pytest
import yaml

from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import read_task
from tests.support.apps import FRAME, app_script

pytestmark = pytest.mark.usefixtures("warm")

API = """
openapi: 3.1.0
info: {title: "Notes {beta}"}
servers: [{url: "/{version}", variables: {version: {default: v1}}}]
security: [{jwt: []}]
components:
  securitySchemes: {jwt: {type: http, scheme: bearer}}
  responses:
    Note: {content: {application/json: {schema: {$ref: "parts/note.yaml#/Note"}}}}
paths:
  /notes/{note-id}:
    delete: {responses: {204: {description: gone}}}
  /notes:
    get:
      operationId: listNotes
      responses:
        200:
          content:
            application/json: {schema: {type: array, items: {$ref: "parts/note.yaml#/Note"}}}
    post:
      operationId: addNote
      requestBody: {content: {application/json: {schema: {$ref: "parts/note.yaml#/New"}}}}
      responses: {201: {$ref: "#/components/responses/Note"}, 409: {description: taken}}
  /login:
    post:
      security: []
      requestBody:
        content:
          application/json:
            schema: {required: [email, password], properties: {email: {}, password: {}}}
      responses: {200: {content: {application/json: {schema: {properties: {token: {}}}}}}}
"""
PARTS = """
New: {required: [text], properties: {text: {type: string}, id: {type: integer}}}
Note:
  allOf:
    - $ref: "#/New"
    - properties:
        country: {enum: [NO, SE]}
        due: {anyOf: [{type: "null"}, {type: string, format: date}]}
        replies: {type: array, items: {$ref: "#/Note"}}
"""


@pytest.fixture(autouse=True)
def _files(_isolated):
    Path("parts").mkdir()
    Path("parts/note.yaml").write_text(PARTS)
    Path("api.yaml").write_text(API)


def test_yaml_and_json_give_the_same_task(cli):
    Path("api.json").write_text(json.dumps(yaml.safe_load(API)), "utf-16")
    cli("draft-task", "api.yaml")
    cli("draft-task", "api.json", "--out", "new/other.toml")
    task = read_task(Path("task.toml"))
    assert task == read_task(Path("new/other.toml"))
    routes = [endpoint.route for endpoint in task.endpoints.values()]
    assert routes == ["GET /notes", "POST /notes", "POST /login", "DELETE /notes/:note_id"]
    add = task.endpoints["add_note"]
    note = {"text": "{add_note_text}", "id": 2, "country": "NO", "due": "2026-04-14", "replies": []}
    assert (add.status, add.reply, add.refusal.status) == (201, note, 409)
    assert task.journey("add-note").sends == {"text": "{add_note_text}"}
    assert [name for name, one in task.endpoints.items() if one.public] == ["post_login"]
    assert task.api == "/v1"
    assert "choose another --out" in cli("draft-task", "api.yaml", status=2).stderr


def test_a_draft_grades_an_app_once_it_knows_the_route(cli):
    cli("draft-task", "api.yaml", "--journey", "addNote")
    start = '\nstart = "/notes"\nfailures = "none"\ndouble_click = false'
    Path("task.toml").write_text(
        Path("task.toml").read_text().replace('id = "add-note"', f'id = "add-note"{start}')
    )
    grade = BROWSER.grade(
        read_task(Path("task.toml")), Site(f"{FRAME}<script>{app_script()}</script>")
    )
    assert [check.name for check in grade.checks if not check.passed] == ["add-note--blank-text"]


def test_a_remote_ref_is_not_fetched(cli, server):
    Path("api.yaml").write_text(API.replace("parts/note.yaml", f"{server.url}/note.yaml"))
    assert "is not fetched" in cli("draft-task", "api.yaml").stderr
    assert server.connections == 0


@pytest.mark.parametrize(
    ("old", "new", "flags", "cause"),
    [
        ("openapi:", "other:", [], "no OpenAPI document"),
        ("paths:", "paths: [", [], "is not YAML"),
        ("#/New", "#/Old", [], "leads nowhere"),
        ("parts/", "absent/", [], "does not exist"),
        ("Note: {content", "Note: {$ref: '#/components/responses/Note', c", [], "back to itself"),
        ("", "", ["--only", "addnote"], "did you mean 'addNote'"),
    ],
)
def test_a_document_that_cannot_be_used_is_refused(cli, old, new, flags, cause):
    Path("api.yaml").write_text(API.replace(old, new))
    assert cause in cli("draft-task", "api.yaml", *flags, status=2).stderr
    assert not Path("task.toml").exists()
