// Numbers and times for people, and the one way in which elements are made.

/** Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const whole = number => WHOLE.format(number);
export const short = number => SHORT.format(number);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;

export function duration(seconds) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const all = Math.round(seconds);
  const two = (size, unit, smaller, smallerUnit) => {
    const rest = Math.floor((all % size) / smaller);
    return `${Math.floor(all / size)} ${unit}` + (rest ? ` ${rest} ${smallerUnit}` : '');
  };
  if (all < 60) return `${all} s`;
  if (all < 3600) return two(60, 'min', 1, 's');
  return all < 86400 ? two(3600, 'h', 60, 'min') : two(86400, 'd', 3600, 'h');
}

// Both in the browser's time zone.
export const clock = time => new Date(time).toLocaleTimeString('en-GB');
export const day = time => new Date(time).toLocaleDateString('en', { month: 'short', day: 'numeric' });
