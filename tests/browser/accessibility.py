"""axe-core's findings on a page."""

from axe_playwright_python.sync_playwright import Axe


def serious_findings(page):
    """What axe-core rates serious or critical, in the light theme and in the dark."""
    page.wait_for_load_state()
    findings = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        findings += [
            (scheme, violation["id"], node["html"][:120], node["failureSummary"])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return findings
