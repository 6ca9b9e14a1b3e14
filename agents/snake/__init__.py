"""The built-in agents of Snake Master."""

AGENTS = {
    "random": "agents.snake.random:RandomBot",
    "rule": "agents.snake.rule:RuleBot",
    "online": "agents.snake.online:OnlineLearner",
}
