"""Steps for the scripted model, in the tool names of each major version of OpenCode."""

from tests.rig.model import call, script


class Steps:
    major: int

    def shell(self, command, **extra):
        """Needs approval if it runs `touch`."""
        return call(self._by_version("bash", "shell"), command=command, **extra)

    def write(self, path, content):
        """Needs approval under `src/`."""
        return call("write", **{self._by_version("filePath", "path"): str(path)}, content=content)

    def edit(self, path, old, new):
        """Needs approval under `src/`."""
        return call("edit", **{self._by_version("filePath", "path"): str(path)}, oldString=old, newString=new)

    def delegate(self, title, *steps, child=None, **extra):
        """A subagent that plays these steps. `child` continues an earlier one; `background=True` does not wait."""
        extra[self._by_version("subagent_type", "agent")] = "general"
        if child:
            extra[self._by_version("task_id", "sessionID")] = child
        return call(self._by_version("task", "subagent"), description=title, prompt=script(*steps), **extra)

    def question(self, text, *labels, multiple=False):
        options = [{"label": label, "description": label} for label in labels]
        question = {"question": text, "header": text[:20], "options": options, "multiple": multiple}
        return call("question", questions=[question])

    def questions(self, *steps):
        """One request that holds the questions of all these `question` steps."""
        return call("question", questions=[step["calls"][0]["args"]["questions"][0] for step in steps])

    def denying(self, action):
        """The fields of a session whose own rules deny this. "subagent" names that tool in either version."""
        if self.major == 2:
            return {"permissions": [{"action": action, "resource": "*", "effect": "deny"}]}
        name = "task" if action == "subagent" else action
        return {"permission": [{"permission": name, "pattern": "*", "action": "deny"}]}

    def _by_version(self, one, two):
        return one if self.major == 1 else two
