"""Who may use the bot, and which tools. One check serves mentions, DMs, commands and buttons."""

from fnmatch import fnmatchcase

from adapters.messages import Incoming
from bot.settings import Settings
from bot.toolbox.tool import Tool

TERMINAL = "terminal"


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        rules = (rule.split("=") for rule in settings.tool_access)
        self._tool_rules = [(pattern, set(who.upper().split("|"))) for pattern, who in rules]

    def is_admin(self, who: Incoming) -> bool:
        return who.platform == TERMINAL or bool(self._settings.admins & _identities(who))

    def allows(self, who: Incoming) -> bool:
        if who.platform == TERMINAL:
            return True
        lists, identities = self._settings, _identities(who)
        places = {who.channel, who.thread, "DM" if who.direct else None}
        if (
            who.workspace in lists.denied_workspaces
            or lists.denied_channels & places
            or (lists.denied_users | lists.denied_roles) & identities
            or (lists.allowed_channels and not lists.allowed_channels & places)
        ):
            return False
        named = self.is_admin(who) or bool((lists.allowed_users | lists.allowed_roles) & identities)
        if not who.workspace:
            # A Discord DM shows no server and no roles, so it must not be a way round those lists.
            if lists.allowed_workspaces or lists.denied_roles:
                return named
        elif lists.allowed_workspaces and who.workspace not in lists.allowed_workspaces:
            return False
        return named or not (lists.allowed_users or (lists.allowed_roles and who.platform == "discord"))

    def may_use(self, who: Incoming, tool: Tool) -> bool:
        for pattern, people in self._tool_rules:
            if fnmatchcase(tool.name, pattern):
                return self.is_admin(who) or bool(people & {"EVERYONE", *_identities(who)})
        return not tool.restricted or self.is_admin(who)


def _identities(who: Incoming) -> set[str]:
    return {who.user, *who.roles}
