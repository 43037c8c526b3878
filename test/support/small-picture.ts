/** 40 by 30 pixels, with a black square in one corner. */
export const SMALL_PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAACgAAAAeCAYAAABe3VzdAAAABHNCSVQICAgIfAhkiAAAAAFzUkdCAK7OHOkAAAA5SURBVFiF7c7BDQAgEMOwwv47wxA9xMceIMpKcjJrTcb2ZOwFgy2DLYMtgy2DLYMtgy2DLYMA8NcF3pABKBLcxBgAAAAASUVORK5CYII=',
  'base64',
);
