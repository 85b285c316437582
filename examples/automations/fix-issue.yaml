# Label an issue "drover", and get a pull request that fixes it.
#
#   drover automations try fix-issue.yaml --event issue-labeled.json
#   drover automations apply fix-issue.yaml
#
# Change the repository and the check first. On the forge, send the webhook the events of
# issues, their comments and pull requests.
automations:
  - id: fix-issue
    description: Fixes each issue that gets the label "drover".
    trigger:
      kind: github # or gitlab, or gitea
      # "added" has only this event's labels, so a later label does not start a second fix.
      when: forge.type == "issue.labeled" && "drover" in forge.added
    # Further issues wait their turn.
    concurrency: 2
    task:
      agent: claude
      # Nobody is there to answer. Anyone may have written the issue, so give the worker a sandbox.
      approvals: allow
      workspace:
        kind: clone
        url: https://github.com/acme/shop.git
      # Nothing is published unless this passes. The agent gets a failure's output, and tries again.
      verify:
        command: npm test
        attempts: 3
      # For the fix and all later rounds on its pull request together.
      budget:
        tokens: 5000000
        time: 1h
      title: "Fix issue {{ forge.number }}"
      # Each text from the issue becomes a block that is marked as untrusted, so it gets its own line.
      payload: |
        Fix issue {{ forge.number }} of this repository, and add a test that shows the fix.
        Change only what the issue needs. Do not commit. End with a short summary for the reviewer.

        The issue's title:
        {{ forge.title }}

        Its description:
        {{ forge.body }}
    publish:
      # The branch is drover/fix-ISSUE-RUN.
      branch: drover/fix
      pullRequest:
        title: "Fix: {{ forge.title }}"
        # Failed checks, review comments and conflicts go back to the same session.
        follow: true
    # The agent's summary becomes a comment on the issue, with a link to the pull request.
    reply: true
