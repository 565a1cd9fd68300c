/** A new element inside `parent`. Text is only ever set as text. */
export function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}
