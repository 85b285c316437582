# Each pull request gets one comment with a review. The agent can read, and change nothing.
# Those that Drover opens get none, and nor do strangers' unless the trigger has "anyone: true".
#
#   drover automations try review-pull-request.yaml --event pull-request-opened.json
#   drover automations apply review-pull-request.yaml
#
# Change the repository first. On the forge, send the webhook the events of pull requests.
automations:
  - id: review
    description: Reviews each pull request once it is ready.
    trigger:
      kind: github # or gitlab, or gitea
      # Add "pull_request.pushed" to review every push too.
      when: >-
        forge.type in ["pull_request.opened", "pull_request.ready"] && !forge.draft
      # Without this, each later comment on the pull request would go to the agent, and get an answer.
      ignoreComments: true
    concurrency: 4
    task:
      agent: claude
      # Allows reading files and "git diff", "git log" and the like, and denies the rest.
      # The pull request's own agent settings can loosen that, so give the worker a sandbox too.
      approvals: read-only
      # With no "ref", the clone is at the pull request's commit. Its base is origin/BASE.
      workspace:
        kind: clone
        url: https://github.com/acme/shop.git
      budget:
        tokens: 2000000
        time: 15m
      title: "Review pull request {{ forge.number }}"
      # A branch's name is text from the delivery too. It becomes a block that is marked as
      # untrusted, so it cannot stand inside a command here.
      payload: |
        Review pull request {{ forge.number }}, which is checked out here.
        To see its changes, run "git diff origin/BASE...HEAD", where BASE is this branch:
        {{ forge.base }}

        Its title:
        {{ forge.title }}

        Its description:
        {{ forge.body }}

        Look for bugs, security holes and missing tests. Give the file and the line of each
        finding, the most serious first. If you find nothing, say so in one sentence.
        Your answer is posted on the pull request as it is.
    reply: true
