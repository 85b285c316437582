// The gateway words its advice for the command line. Where the page has a button or a view for the
// same thing, it says that instead. A command that it has nothing for stays.

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/ (List (them|yours) with:? '?drover|To remove a variable|See 'drover).*/, ""],
  [/ with 'drover projects env'/, " under Secrets"],
  [/: drover tokens$/, "."],
  [
    /(To use your own key or sign-in|Store your own with): drover .*/,
    "Add your own under Account.",
  ],
  [/: drover secrets --personal/, " under Account."],
  [/raise it with 'drover set'/, "raise it under More → Budget"],
  [/unless 'sandbox' or its project/, "unless its project"],
  [/this 'setup' command/, "this set-up command"],
  [
    /so 'approvals' cannot be '\w+'\. Leave that out.*/,
    "so that choice of approvals is not open. Reload this page to see those that are.",
  ],
  [/Leave 'mode' out\./, "Choose the default mode."],
  [/Give 'repos', or leave 'publish' out\./, "List the repositories, or leave the branch empty."],
  [
    /Set it again with: drover git-credentials .* --forge .*/,
    "Choose its forge under Account, or under Settings → Git.",
  ],
  [/ with 'onto' \(--onto\)/, " under Onto"],
  [/again with --forge-home URL/, "again with that home page"],
  [/Leave 'team' out\./, "Reload this page to see your teams."],
];

/** The buttons on an agent's card stand for all of these. */
const AGENT_COMMANDS =
  /(,? or| Run| To try again now| To use your own key or sign-in): drover agents (install|update|login|env).*| \(after a sign-in by hand.*/s;

/** @param {string} text */
export const reworded = (text) =>
  REWORDINGS.reduce((now, [advice, ours]) => now.replace(advice, ours), text);

/** Why an agent is not ready, with no advice.
 * @param {string} reason */
export const causeOf = (reason) => reworded(reason.replace(AGENT_COMMANDS, ""));
