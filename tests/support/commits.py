"""Branches for a stand-in forge. A commit only ever adds files."""

from hashlib import sha1


class Commits:
    def __init__(self):
        self.files, self.parents, self.tips = {}, {}, {}
        self.commit("main", {"README.md": "api\n"})

    def commit(self, branch, files, by=None):
        """Commit on a branch, which starts from main if it is new. Returns the commit."""
        parent = self.tips.get(branch) or self.tips.get("main")
        name = sha1(f"{id(self)} {len(self.files)}".encode()).hexdigest()
        self.files[name], self.parents[name] = self.files.get(parent, {}) | files, parent
        self.tips[branch] = name
        return name

    def history(self, commit):
        return [commit, *self.history(self.parents[commit])] if commit else []

    def patches(self, base, head):
        """The hunk of each file that was added between two commits."""
        added = {path: text.splitlines() for path, text in self.files[head].items()}
        return {
            path: "\n".join([f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)])
            for path, lines in added.items()
            if path not in self.files[base]
        }
