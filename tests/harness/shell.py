"""`./dev shell`: a prompt in a throwaway guest that is set up."""

import os
import subprocess
import sys

from harness.demo import real_guest

if __name__ == "__main__":
    with real_guest() as guest:
        print("The guest is thrown away when this shell ends.", flush=True)
        user = "root" if "--root" in sys.argv else "agent"
        # script(1) gives the shell a terminal of the guest's own.
        command = "exec script --quiet --return --command 'bash --login' /dev/null"
        status = subprocess.run(guest.argv(command, user, {"TERM": os.environ.get("TERM", "dumb")})).returncode
    sys.exit(status)
