/** A document's time, for people. */

const DAY = { weekday: "long", day: "numeric", month: "long", year: "numeric", timeZone: "UTC" };

/** The day and the hour as the document gives them, whatever the reader's time zone. */
export const inWords = (time) =>
  time &&
  [new Date(time.slice(0, 10)).toLocaleDateString("en-GB", DAY), time.slice(11, 16)]
    .filter(Boolean)
    .join(", ");
