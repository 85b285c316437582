# Each night, updates the dependencies and opens a pull request. A night with no change opens none.
#
#   drover automations apply update-dependencies.yaml
#   drover automations run update-dependencies --wait    # once, now
#
# Change the repository and the commands first. The forge need not reach Drover for this one.
automations:
  - id: update-dependencies
    description: Updates minor and patch versions each night.
    schedule:
      # Keep the quotes: YAML reads a leading * as an alias.
      cron: "30 2 * * *"
      timezone: Europe/Berlin
    # If the last run is still at work, this night is only recorded.
    overlap: skip
    task:
      agent: claude
      approvals: allow
      workspace:
        kind: clone
        url: https://github.com/acme/shop.git
        setup: npm ci
      verify:
        command: npm test
        # The check fails if the agent gets the tests to pass by changing them.
        protect: ["test/**"]
      budget:
        tokens: 3000000
        time: 45m
      title: "Update dependencies, {{ event.date }}"
      payload: |
        Update each dependency that has a newer minor or patch version, and the lock file.
        Mend what an update breaks. If you cannot, leave that dependency as it was.
        Do not commit. End with a list of what you updated, and of what you left and why.
    publish:
      branch: drover/dependencies
      pullRequest:
        follow: true
