// Search results, by event.

import { get } from "./api.js";
import { articleItem } from "./articles.js";
import { eventAddress, h, redraw } from "./dom.js";
import { notice, reporting } from "./notices.js";
import { facts, phraseChip, queryChip, section } from "./parts.js";
import { date, t } from "./words.js";

const PAGE = 20;
const MOST_REPORTS = 200;

export async function searchPage({ query, signal }) {
  if (!query.q?.trim()) return notice(t("search.label"), t("search.prompt"));
  const [results, side] = [h("div.stacked"), h("aside")];
  let limit = 0;

  async function extend() {
    const found = await get("/search", { ...query, limit: limit + PAGE }, signal);
    limit += PAGE;
    const shown = found.groups.reduce((sum, group) => sum + group.reports.length, 0);
    const more =
      shown === limit &&
      limit < MOST_REPORTS &&
      h("button.more", { onclick: reporting(extend) }, t("search.more"));
    redraw(results, found.groups.map(resultGroup), more);
    redraw(
      side,
      found.event &&
        section(t("search.mapped"), h("h3", null, eventLink(found.event)), eventFacts(found.event)),
      found.other_names.length &&
        section(t("search.other_names"), h("div.chips", null, found.other_names.map(phraseChip))),
      found.narrower.length &&
        section(
          t("search.narrower"),
          h("div.chips", null, found.narrower.map(queryChip)),
          h("p.footnote", null, t("search.narrower_text")),
        ),
    );
    return shown;
  }

  const title = h("h1", null, t("search.title", { q: query.q }));
  if (!(await extend())) return [title, notice(t("search.none"), t("search.none_text"))];
  return [title, h("div.columns.results", null, results, side)];
}

const eventLink = ({ id, title }) => h("a.link", { href: eventAddress(id) }, title);

function eventFacts({ reports, first_at, last_at, is_dated }) {
  const span = is_dated ? [...new Set([first_at, last_at].map(date))].join(" – ") : t("article.undated");
  return facts(t("count.reports", { n: reports }), span);
}

function resultGroup({ event, reports }) {
  const marked = (pieces) => pieces.map(({ text, marked }) => (marked ? h("mark", null, text) : text));
  return h(
    "section.panel.result",
    null,
    h(
      "header",
      null,
      h("h2", null, event ? eventLink(event) : t("search.no_event")),
      event && eventFacts(event),
    ),
    h(
      "ul.articles",
      null,
      reports.map(({ article, title, snippet, reprints }) =>
        articleItem(article, { title: marked(title), excerpt: marked(snippet), reprints }),
      ),
    ),
  );
}
