// A game on a server: the links to the server's other pages, and the steps that come while it runs.

const NEWS_MS = 250;
const RETRY_MS = 3000;

const served = content.served;
/** A game has ranks once it is over. */
const isLive = () => !content.ranks;
const wasLive = isLive();
const opensAtTurn = new URLSearchParams(location.hash.slice(1)).has("turn");

async function followGame() {
  byId("live").onclick = goLive;
  showServed();
  if (isLive() && !opensAtTurn) goLive();
  while (isLive()) {
    const first = Math.floor(turns.length / content.stepsPerBlock);
    const news = await fetch(`${served.address}/steps/${first}`).then((answer) => answer.json()).catch(() => null);
    if (news) await addSteps(first, news);
    byId("silent").hidden = Boolean(news);
    await new Promise((resume) => setTimeout(resume, news ? NEWS_MS : RETRY_MS));
  }
}

/** Takes the blocks of scenes from `first` on. The earlier ones are complete. */
async function addSteps(first, { scenes, series, ranks, hasReplay }) {
  const whole = await Block.inflate(series);
  sceneBlocks.replaceFrom(first, scenes);
  readWholeGame(whole);
  [content.ranks, served.hasReplay] = [ranks, hasReplay];
  [byId("scrubber").max, byId("turn").max] = [lastStep, turns[lastStep]];
  showServed();
  graph.resize();
  show({ unit: units.find(({ owner, id }) => owner === wanted.unit?.owner && id === wanted.unit.id) ?? null });
}

function showServed() {
  [byId("live").hidden, byId("download").hidden] = [!isLive() && !served.sequel, !served.hasReplay];
}

/** Plays on from the latest step, which in an endless game may be on another page. */
function goLive() {
  if (isLive()) {
    goTo(lastStep);
    playOrPause();
  } else if (served.sequel) {
    const parts = new URLSearchParams(byId("link").hash.slice(1));
    parts.delete("turn");
    location.replace(`/${served.sequel}#${parts}`);
  }
}
