import { h, redraw } from "../dom.js";
import { t } from "../words.js";

const PERIODS = {
  active: {},
  hours6: { hours: "6" },
  hours24: { hours: "24" },
  days7: { hours: "168" },
  days30: { hours: "720" },
  all: { dormant: "true" },
};

export function filterBar(view, change) {
  const text = h("input", {
    type: "search",
    maxlength: 200,
    placeholder: t("filter.text"),
    "aria-label": t("filter.text"),
    oninput: (event) => event.isComposing || change({ text: text.value }),
    oncompositionend: () => change({ text: text.value }),
  });
  const place = h("select", {
    "aria-label": t("filter.place"),
    onchange: () => change({ place: place.value }),
  });
  const period = h(
    "select",
    {
      "aria-label": t("filter.period"),
      onchange: () => change({ hours: "", dormant: "", ...PERIODS[period.value] }),
    },
    Object.keys(PERIODS).map((name) => h("option", { value: name }, t(`period.${name}`))),
  );
  const byStory = h("input", {
    type: "checkbox",
    onchange: () => change({ by_story: byStory.checked && "true" }),
  });

  function update(places) {
    if (document.activeElement !== text) text.value = view.text ?? "";
    if (document.activeElement !== place) {
      const names = new Set([view.place, ...places.map(({ name }) => name)].filter((name) => name));
      redraw(
        place,
        h("option", { value: "" }, t("filter.anywhere")),
        [...names].map((name) => h("option", null, name)),
      );
      place.value = view.place ?? "";
    }
    const isChosen = ({ hours = "", dormant = "" }) =>
      hours === (view.hours ?? "") && dormant === (view.dormant ?? "");
    period.value = Object.keys(PERIODS).find((name) => isChosen(PERIODS[name]));
    byStory.checked = view.by_story === "true";
  }
  const node = h(
    "div.filters",
    null,
    text,
    place,
    period,
    h("label.toggle", null, byStory, t("filter.by_story")),
  );
  return { node, update };
}
