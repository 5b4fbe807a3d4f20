"""Having the real DSH go on with a conversation."""

import base64

from tests.real_dsh.runtime import boot
from tests.real_dsh.script import png


def turn(runtime, id, *blocks):
    content = [{"type": "text", "text": "Go on."}, *blocks]
    return runtime.harness.run(content, session_id=id).finish_reason


def completes_a_turn(real, label):
    with boot(real.path, cwd=real.workspace) as runtime:
        runtime.harness.resume_session(real.id(label))
        return turn(runtime, real.id(label)) == "completed"


def upload(runtime, name):
    data = base64.b64encode(png(name)).decode()
    return {"type": "image", "attachment": runtime.call("saveImage", name=name, data=data)}


def image_path(real, label):
    return real.path / next(
        one["path"] for one in real.truth["images"].values() if one["label"] == label
    )
