// Rhubarb's nine mouth shapes, drawn from a few measures each.

// Half the width, the opening above and below the middle, the upper and lower teeth shown, and the tongue's height.
const SHAPES = {
  X: [52, -4, 5, 0, 0, 60],
  A: [58, 0, 0, 0, 0, 60],
  B: [62, 11, 13, 11, 12, 60],
  C: [58, 16, 26, 11, 5, 38],
  D: [52, 24, 46, 11, 0, 48],
  E: [38, 20, 30, 7, 0, 42],
  F: [18, 13, 15, 0, 0, 60],
  G: [54, 13, 2, 16, 0, 60],
  H: [52, 18, 30, 9, 0, 12],
};

function outline(width, above, below) {
  const [bend, top, bottom] = [width * 0.6, -above * 1.33, below * 1.33];
  return `M${-width} 0C${-bend} ${top} ${bend} ${top} ${width} 0C${bend} ${bottom} ${-bend} ${bottom} ${-width} 0Z`;
}

export function drawMouth(svg, shape) {
  const [width, above, below, upperTeeth, lowerTeeth, tongue] = SHAPES[shape];
  const lip = shape === "A" ? 11 : 17;
  const lower = (selector, by) => (svg.querySelector(selector).style.transform = `translateY(${by}px)`);
  for (const path of svg.querySelectorAll(".opening")) path.setAttribute("d", outline(width, above, below));
  svg.querySelector(".lips").setAttribute("d", outline(width + 13, above + lip, below + lip + 2));
  lower(".upper", upperTeeth - above);
  lower(".lower", below - lowerTeeth);
  lower(".tongue", tongue);
  svg.dataset.shape = shape;
  svg.ariaLabel = `Mouth shape ${shape}`;
}
