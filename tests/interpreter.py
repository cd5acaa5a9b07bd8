"""Makes Python itself cheaper for a test run. pytest loads this before any other plugin."""

import gc
import sys

# Containers often set PYTHONDONTWRITEBYTECODE, and then each worker compiles Django and every test again.
sys.dont_write_bytecode = False
# By default, a tenth of the time goes on looking for cycles among objects that live for the whole run.
gc.set_threshold(50_000)
