# /// script
# requires-python = "==3.12.*"
# dependencies = ["adelie"]
# ///
"""adelie's side of study_speed.py: `uv run adelie_path.py PROBLEM.npz RESULT.npz`.

adelie needs numpy 1, and so an older Python than Timbrel does.
"""

import sys
import time

import numpy as np
from adelie import glm, grpnet

TOLERANCE = 1e-7

with np.load(sys.argv[1]) as stored:
    rows, labels, starts, alphas = (stored[name] for name in ("rows", "labels", "starts", "alphas"))
options = {"groups": starts, "lmda_path": alphas, "early_exit": False, "progress_bar": False}
for _ in range(2):  # the first run warms up
    start = time.process_time()
    state = grpnet(rows, glm.binomial(labels.astype(float)), tol=TOLERANCE, irls_tol=TOLERANCE, **options)
    seconds = time.process_time() - start
np.savez(sys.argv[2], path=np.column_stack([state.betas.toarray(), state.intercepts]), seconds=seconds)
