// The server puts this into the pictures' and the profile's pages. A key that is pressed in a frame
// never reaches the page around it, so this hands over those that work anywhere.
addEventListener('keydown', (event) => {
  const {key, code, ctrlKey, metaKey, altKey, shiftKey} = event;
  const hasControl = ctrlKey || metaKey;
  // Many of a Mac's layouts type brackets with Alt and a digit, and the pictures use brackets.
  const isMove = altKey && !hasControl && /^(Digit[0-5]|Key[NP])$/.test(code) &&
    !'[]'.includes(key);
  const isSave = hasControl && !altKey && key.toUpperCase() === 'S';
  if (!isMove && !isSave) return;
  event.preventDefault();
  parent.postMessage({key, code, ctrlKey, metaKey, altKey, shiftKey}, location.origin);
});
