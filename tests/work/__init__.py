"""Does ordinary work give the same result with the gate? Runs set-up steps and small projects against the real
registries: in a bare guest, as root with the gate, and as a user whose sudo reaches only the gate."""
