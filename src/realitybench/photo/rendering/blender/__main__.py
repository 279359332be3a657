"""Render jobs until the input ends. Each line names a job's folder, and is answered when done."""

import json
import os
import sys
import traceback
from pathlib import Path

# Blender prints its progress where the answers would go.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

from cycles_scene import Studio  # noqa: E402

studio = Studio(threads=int(sys.argv[1]), use_gpu=sys.argv[2] == "auto")
print(json.dumps({"device": studio.device}), file=answers, flush=True)
for line in sys.stdin:
    try:
        studio.render(Path(json.loads(line)))
        error = None
    except Exception:
        error = traceback.format_exc()
    print(json.dumps({"error": error}), file=answers, flush=True)
os._exit(0)  # Blender's own shutdown is slow, and there is nothing to save
