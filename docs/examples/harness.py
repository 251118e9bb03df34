"""Installs jq in a sandbox. Run it as: python3 harness.py docker exec -i -u agent NAME"""

import json
import subprocess
import sys

request = {"jsonrpc": "2.0", "id": 1, "method": "install", "params": {"ecosystem": "apt", "names": ["jq"]}}
reply = subprocess.check_output([*sys.argv[1:], "pkgwicket", "exec"], input=json.dumps(request), text=True)
result = json.loads(reply)["result"]
print(result["installed"]) if result["ok"] else sys.exit(f"{result['message']}\n{result['output']}")
