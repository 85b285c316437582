# Two agents for the preset "mock". Both run MockCli, which needs no model and no key.
agents:
  mock:
    protocol: acp
    command: [./mock-cli]
    capabilities: [rehearsal]
    features: [turns, approvals, resume, images, models, modes, usage, metering]
    profile: { state: .mock-cli/conversations, skills: .mock-cli/skills }
    settings: { modelFlag: --model }
  understudy: { type: mock }
prices:
  mock-*: { input: 1, output: 10 }
